"""Turn any news article, in any language, into its title, summary, date and body."""
