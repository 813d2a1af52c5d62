"""A small client for all three clouds that passes every check, unless a defect is switched on."""
