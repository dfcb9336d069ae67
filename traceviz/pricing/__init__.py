"""What tokens cost in dollars: at the list prices of genai-prices, or at the user's own."""
