"""The points of tables: from CSV files, from text and from formulas."""
