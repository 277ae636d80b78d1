"""Does the changed BBj compile, and how can it be mended?"""
