"""What a config adds to a built model: formulas, tables, events and procedures, as bytecode."""
