"""Pools: training ours, taking others apart, and asking their members."""
