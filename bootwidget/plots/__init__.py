"""Figures and tables, described once and drawn as SVG, Plotly or text."""
