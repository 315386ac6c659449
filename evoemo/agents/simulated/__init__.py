"""Sides that play by formula, with no text model."""
