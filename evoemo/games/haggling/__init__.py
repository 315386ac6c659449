"""Haggling over the price of a listing."""
