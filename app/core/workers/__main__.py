"""Starts the forker."""

from .forker import serve

if __name__ == "__main__":
    serve()
