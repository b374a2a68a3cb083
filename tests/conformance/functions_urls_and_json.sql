-- The parts of URLs, and values inside JSON text, also where the text is neither.
CREATE TABLE urls (id UInt8, url String) ENGINE = MergeTree ORDER BY id;
INSERT INTO urls VALUES (1, 'https://www.shop.example/a/b.html?slot=top&x=1%202#part?y=3'), (2, 'shop.example/a'), (3, '//cdn.shop.example:8080'),
    (4, 'ftp://name@files.example:21/x?xslot=1&slot='), (5, ''), (6, 'no url at all'), (7, 'http://localhost/a'), (8, 'http://10.0.0.1/?slot=a#slot=b'),
    (9, '/only/a/path?slot=side'), (10, 'mailto:name@mail.example'), (11, 'https://shop.example?slot=1'), (12, 'https://shop.example#slot=2');
SELECT id, protocol(url), domain(url), domainWithoutWWW(url), topLevelDomain(url) FROM urls ORDER BY id;
SELECT id, path(url), pathFull(url), queryString(url), fragment(url) FROM urls ORDER BY id;
SELECT id, cutFragment(url), cutQueryStringAndFragment(url), extractURLParameter(url, 'slot'), extractURLParameter(url, 'x') FROM urls ORDER BY id;
SELECT domain(1);

CREATE TABLE documents (id UInt8, body Nullable(String)) ENGINE = MergeTree ORDER BY id;
INSERT INTO documents VALUES (1, '{"a": "text", "z": [1, 2.5, {"k": true}], "b": {"y": 1, "x": 2}}'), (2, '{"a": 7, "z": []}'), (3, '{"a": -3.9}'),
    (4, '{"a": "12"}'), (5, '{"a": null}'), (6, '{"a": true}'), (7, '{"a": {"y": 1, "x": [2]}}'), (8, '{"a": '), (9, ''), (10, NULL), (11, '[10, "é"]'),
    (12, '{"a": 18446744073709551615}');
SELECT id, isValidJSON(body), JSONHas(body, 'a'), JSONLength(body), JSONLength(body, 'z') FROM documents ORDER BY id;
SELECT id, JSONExtractString(body, 'a'), JSONExtractRaw(body, 'a'), JSONExtractRaw(body, 'b') FROM documents ORDER BY id;
SELECT id, JSONExtractInt(body, 'a'), JSONExtractUInt(body, 'a'), JSONExtractFloat(body, 'a'), JSONExtractBool(body, 'a') FROM documents WHERE id != 12 ORDER BY id;
SELECT id, JSONExtractUInt(body, 'a'), JSONExtractFloat(body, 'z', 2), JSONExtractBool(body, 'z', -1, 'k'), JSONExtractString(body, 2), JSONHas(body, id) FROM documents ORDER BY id;
SELECT JSONExtractString(1, 'a');
