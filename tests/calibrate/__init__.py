"""Fits the estimate's unit costs to real ClickHouse, and measures its errors."""
