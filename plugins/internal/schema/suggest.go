package schema

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns ` (did you mean "name"?)` for the known name that typed is a misspelling or the last part of, or "".
func Suggest(typed string, known iter.Seq[string]) string {
	const maxLength, maxDistance = 256, 2
	if len(typed) > maxLength {
		return ""
	}
	typed = strings.ToLower(typed)
	best, bestDistance := "", maxDistance+1
	for name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(typed, lower)
		if strings.HasSuffix(lower, "."+typed) {
			distance = 0
		}
		if distance < bestDistance || distance == bestDistance && name < best {
			best, bestDistance = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}
