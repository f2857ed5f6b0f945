"""The script that Streamlit runs. As a script it can't import relatively, so it only hands over."""

from importlib import import_module

import_module("tracemart.streamlit_app.navigation").main()
