"""Every setting, declared once, in groups that commands pick from."""
