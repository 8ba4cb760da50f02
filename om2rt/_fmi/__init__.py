"""Importing FMUs: from the archive to a module's folder, like that of any built model."""
