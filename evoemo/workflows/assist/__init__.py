"""Helping a person negotiate, or play the chip game: as Advisor, Coach or Delegate."""
