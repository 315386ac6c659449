"""Which state each message really expresses, set against the one that its policy commanded."""
