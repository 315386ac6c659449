"""A result as a document, its renderers, and the sections, plots and exports that workflows share."""
