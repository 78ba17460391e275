"""How questions differ other than in what they test: named features, and a library that varies them."""
