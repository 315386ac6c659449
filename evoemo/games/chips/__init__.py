"""The chip game of Choose Your Agent (arXiv 2602.12089): its rules, its optimum and its players."""
