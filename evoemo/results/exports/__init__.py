"""Files for other programs: spreadsheets, chats, datasets and the tables of a paper."""
