package compare

import "time"

// MaxAllowUntil is how far ahead an allow-until annotation may be.
const MaxAllowUntil = 24 * time.Hour

// AllowUntilState is what an allow-until annotation is worth.
type AllowUntilState int

// The states of the annotation.
const (
	NotSet AllowUntilState = iota
	Malformed
	Expired
	InForce
	TooFarAhead
)

// StateOfAllowUntil reads the annotation's value at a moment.
func StateOfAllowUntil(value string, now time.Time) AllowUntilState {
	if value == "" {
		return NotSet
	}
	until, err := time.Parse(time.RFC3339, value)
	switch {
	case err != nil:
		return Malformed
	case !until.After(now):
		return Expired
	case until.Sub(now) > MaxAllowUntil:
		return TooFarAhead
	}
	return InForce
}

// SuggestedAllowUntil returns a value for the annotation, about an hour from now.
func SuggestedAllowUntil(now time.Time) string {
	return now.Add(time.Hour).UTC().Truncate(time.Minute).Format(time.RFC3339)
}

// allowUntilInForce returns whichever of an object's annotations, as stored or as proposed, is in force, or "".
// An audit has nothing to allow.
func (c *Comparison) allowUntilInForce(stored, proposed string) string {
	for _, value := range []string{stored, proposed} {
		if !c.audit && StateOfAllowUntil(value, c.options.Now) == InForce {
			return value
		}
	}
	return ""
}

// AWSAuthAllowUntil returns the annotation that is in force for the change's edit of aws-auth, or "".
func (c *Comparison) AWSAuthAllowUntil() string {
	if !c.EditsAWSAuth() {
		return ""
	}
	before, after := c.AWSAuth()
	return c.allowUntilInForce(before.AllowUntilValue(), after.AllowUntilValue())
}
