"""Training a negotiator's weights. torch, TRL and PEFT are imported only when there is something to train."""
