"""What the corpus says about a claim: passages, differences and known stories. No model is used."""
