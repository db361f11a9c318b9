"""Decoder cells: the Switchable LSTM, a plain LSTM and Up-Down, behind one interface."""
