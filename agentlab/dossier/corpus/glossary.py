"""Accounts do not use the words that people ask with: an abbreviation, or the name of a ratio.

Each key is a regular expression on folded text, and its value lists what the accounts print.
"""

_BALANCE_SHEET = "consolidated balance sheets, statements of financial position"
_INCOME_STATEMENT = "consolidated statements of income, statements of operations, earnings"
_CASH_FLOWS = "consolidated statements of cash flows"

GLOSSARY = {
    "balance sheet|financial position": f"{_BALANCE_SHEET}, total assets, total liabilities",
    "income statement|statement of income|p&l|profit and loss": _INCOME_STATEMENT,
    "cash ?flow": f"{_CASH_FLOWS}, operating activities",
    "compte de resultat|resultat net": "compte de résultat consolidé, résultat net",
    "ca|chiffre d'affaire": "chiffre d'affaires, ventes",
    "revenue|top ?line": "net sales, total revenues",
    "net income|net profit|bottom line": "net income, net earnings",
    "capex|capital expenditure|capital spending": (
        "capital expenditures, purchases of property plant and equipment, investing activities"
    ),
    "pp&e|ppe|fixed asset": "property plant and equipment net",
    "cogs|cost of goods": "cost of sales, cost of revenue, cost of products sold",
    "sg&a": "selling general and administrative",
    "r&d": "research and development",
    "d&a": "depreciation and amortization",
    "eps": "earnings per share",
    "fcf|free cash ?flow": "free cash flow, operating activities, purchases of property",
    "fx|forex": "foreign exchange, currency",
    "m&a": "acquisitions",
    "ceo": "chief executive officer",
    "cfo": "chief financial officer",
    "agm": "annual meeting",
    "q1": "first quarter, three months",
    "q2": "second quarter, three months",
    "q3": "third quarter, three months",
    "q4": "fourth quarter",
    "h1": "first half, six months",
    "working capital|current ratio|quick ratio": (
        f"{_BALANCE_SHEET}, total current assets, total current liabilities"
    ),
    "gross margin": "gross profit, cost of sales",
    "operating margin": "operating income, income from operations",
    "return on (?:assets|equity)|roa|roe": "net income, total assets, total equity",
    "inventory turnover": "inventories, cost of sales",
}
