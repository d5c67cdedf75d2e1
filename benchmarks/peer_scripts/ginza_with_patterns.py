"""The personal kinds among GiNZA's entities, together with what Presidio's patterns find."""

import json
import os
import sys
import time

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # it would otherwise fetch the list

import spacy
from presidio_analyzer import predefined_recognizers as recognizers

PERSONAL = {
    *("Person", "Age", "Date", "Era", "Phone_Number", "Email", "URL", "ID_Number"),
    *("Postal_Address", "Address", "Address_Other", "City", "County", "Province", "GPE_Other", "Location_Other"),
    *("Company", "Corporation_Other", "Organization_Other", "School", "Research_Institute"),
    *("GOE_Other", "Facility_Other", "Public_Institution"),
}
PATTERNS = [
    recognizers.CreditCardRecognizer(),
    recognizers.DateRecognizer(),
    recognizers.EmailRecognizer(),
    recognizers.IpRecognizer(),
    recognizers.PhoneRecognizer(supported_regions=("JP",)),
    recognizers.UrlRecognizer(),
]


def analyze(texts):
    return [
        [(each.start_char, each.end_char) for each in doc.ents if each.label_ in PERSONAL]
        + [(each.start, each.end) for pattern in PATTERNS for each in pattern.analyze(doc.text, [], None)]
        for doc in nlp.pipe(texts, batch_size=16)
    ]


job = json.load(sys.stdin)
nlp = spacy.load("ja_ginza")
analyze(job["warm_up"])
started, cpu_started = time.perf_counter(), time.process_time()
spans = analyze(job["texts"])
print(json.dumps({"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu_started, "spans": spans}))
