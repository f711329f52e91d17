"""The routes that every command and button takes: take in, grade, publish and export."""
