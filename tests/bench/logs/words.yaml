prompts:
  - label: echoing
    raw: "The word is {{word}}"
    id: echoing
  - label: silent
    raw: "I say only one"
    id: silent
providers: [echo, {id: "exec:false", label: broken}]
tests:
  - vars: {word: one}
    assert: [{type: contains, value: one, metric: has_word}]
  - vars: {word: two}
    assert: [{type: contains, value: two, metric: has_word}]
  - vars: {word: three}
    assert: [{type: contains, value: three, metric: has_word}]
  - vars: {word: four}
    assert: [{type: contains, value: four, metric: has_word}]
  - vars: {word: five}
    assert: [{type: contains, value: five, metric: has_word}]
  - vars: {word: six}
    assert: [{type: contains, value: six, metric: has_word}]
  - vars: {word: seven}
    assert: [{type: contains, value: seven, metric: has_word}]
  - vars: {word: eight}
    assert: [{type: contains, value: eight, metric: has_word}]
