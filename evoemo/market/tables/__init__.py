"""Tables, in the files that people keep them in."""

from evoemo.market.tables.files import read_table, table_digest, table_files
from evoemo.market.tables.table import InputTable, Layout, NoTable, plain_name
