package pair

import (
	"go/token"
	"slices"
	"strings"
	"unicode"
)

// A line is what the person typed: a command with its arguments, or words for the model.
type line struct {
	command string
	rest    string
}

// parseLine takes a bare line for a command only when it plainly is one.
// exists reports whether a word is the path of something.
func parseLine(text string, exists func(string) bool) line {
	text = strings.TrimSpace(text)
	words := strings.Fields(text)
	if len(words) == 0 {
		return line{}
	}
	first, args := strings.ToLower(words[0]), words[1:]
	rest := strings.TrimSpace(text[len(words[0]):])
	if name, slashed := strings.CutPrefix(first, "/"); slashed && name != "" && !strings.ContainsAny(name, "/.*") {
		return line{name, rest}
	}
	plain := false
	switch first {
	case "generate":
		plain = true
	case "run":
		plain = onlyRunArguments(splitWords(rest), exists)
	case "describe", "exemplify":
		prose := func(arg string) bool { return !isTypeShaped(arg) && arg[0] != '-' }
		plain = len(args) > 0 && isTypeShaped(args[0]) && (!slices.ContainsFunc(args[1:], prose) || first == "exemplify" && len(args) == 2)
	case "refactor":
		plain = len(args) == 0 || len(args) == 1 && (isTypeShaped(args[0]) || strings.Contains(args[0], ".") && exists(args[0]))
	case "next", "swap", "help", "clear", "quit", "exit":
		plain = len(args) == 0
	}
	if plain {
		return line{first, rest}
	}
	return line{rest: text}
}

// isTypeShaped accepts Basket, basket.Basket, shop/basket.Basket and Basket.Total.
func isTypeShaped(word string) bool {
	name := word[strings.LastIndexByte(word, '.')+1:]
	return token.IsIdentifier(name) && unicode.IsUpper([]rune(name)[0])
}

// runWords are the words that run takes in a session, with the flags that they stand for.
func runWords() map[string][]string {
	return map[string][]string{"features": {"--story"}, "stories": {"--story"}, "specs": {"--spec"}, "all": {}, "everything": {}}
}

func takesValue(flag string) bool {
	return slices.Contains([]string{"--filter", "--tags", "--timeout", "--seed", "--parallel", "--shard"}, flag)
}

func onlyRunArguments(args []string, exists func(string) bool) bool {
	for i, arg := range args {
		if arg == "--" {
			return true
		}
		_, known := runWords()[strings.ToLower(arg)]
		valued := i > 0 && takesValue(args[i-1])
		place, _, _ := strings.Cut(fileOf(arg), "@")
		pathLike := strings.HasPrefix(arg, "./") || strings.HasSuffix(place, ".go") || strings.HasSuffix(place, ".feature") || strings.HasSuffix(arg, "/...")
		if !known && !valued && !pathLike && (len(arg) < 2 || arg[0] != '-') && (place == "" || !exists(place)) {
			return false
		}
	}
	return true
}

// splitWords splits at spaces, except within quotes.
func splitWords(text string) (words []string) {
	var word strings.Builder
	quote, open := rune(0), false
	for _, r := range text + " " {
		switch {
		case r == quote && quote != 0:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			quote, open = r, true
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			open = true
		case open:
			words, open = append(words, word.String()), false
			word.Reset()
		}
	}
	if open {
		words = append(words, strings.TrimSpace(word.String()))
	}
	return words
}
