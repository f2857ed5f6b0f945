"""`tracemart report`: the results as one document, in HTML, Markdown or LaTeX."""
