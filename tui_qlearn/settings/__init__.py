"""What can be set, declared once for flags, files, forms and error messages."""
