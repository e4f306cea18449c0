"""Folds for cross-validation: dealt by unit, or cut by time."""
