"""The paper's claims, each with the code that checks our verdict on it."""
