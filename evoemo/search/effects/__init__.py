"""What the evidence says, for a reader: of each emotion, of each move and of each generation."""
