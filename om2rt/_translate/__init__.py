"""The translator: from the C that omc writes to the C of a module."""
