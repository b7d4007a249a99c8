"""What a caller asks: the fields, the form and target that they name, and their checks."""
