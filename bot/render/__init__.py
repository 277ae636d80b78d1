"""Reports as people and programs read them. All escaping happens here."""
