"""Characters that stand in for text which must pass through a network unchanged."""

# Unicode reserves these noncharacters for a program's internal use. Each is one piece of every vocabulary.
PLACEHOLDERS = "".join(map(chr, range(0xFDD0, 0xFDD8)))
