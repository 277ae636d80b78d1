"""Where changes come from and reviews go to. An adapter translates and decides nothing."""
