"""Any service that speaks OpenAI's chat completions, hosted or local."""
