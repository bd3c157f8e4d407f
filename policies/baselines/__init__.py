"""The rivals that the thesis policies are judged against."""
