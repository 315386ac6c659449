"""Listings, and the scenarios made from them."""
