package servers

import (
	"regexp"
	"strings"
)

// This file tells other text from servers. Only what cannot be a server is passed over.

var (
	// prompt matches what a copy from a terminal has around the output.
	prompt = regexp.MustCompile(`^(\S*[$#>%]|\[.*\][$#])(\s|$)`)
	// networkAddress matches an IP address, host:port or a socket.
	networkAddress = regexp.MustCompile(`^(\d+(\.\d+){3}|\S*[\pL.\]]\S*:\d+|(unix:)?/\S+|[\da-fA-F:]*::[\da-fA-F:]*)$`)
	// capitalWord matches a word as a title starts, and as few servers are named.
	capitalWord = regexp.MustCompile(`^\p{Lu}[\pL'’]*$`)
)

func isNetworkAddress(word string) bool { return networkAddress.MatchString(word) }

// isProse reports whether text is several words that are neither addresses nor a name and its weight.
func isProse(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 || strings.Contains(words[1], "=") || isNumber(words[1]) && len(words) == 2 {
		return false
	}
	return !isNetworkAddress(strings.TrimRight(words[0], ",;")) && !isNetworkAddress(strings.Trim(words[1], `"'`))
}
