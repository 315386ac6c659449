"""What a tested side must not say or do, found in its transcripts."""
