"""The endpoint layer: how a route is declared, validated, logged and streamed."""
