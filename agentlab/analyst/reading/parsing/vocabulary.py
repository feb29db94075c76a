"""What French and English exports call things. Case, accents and plurals do not matter."""

from agentlab.analyst.reading.parsing.words import Terms

# Columns of numbers

REVENUE = Terms(
    "revenue, sales, turnover, takings, gmv, ca, caht, cattc, chiffre affaires, ventes, recettes,"
    "revenu, honoraires, umsatz, ventas, ingresos, vendas, fatturato"
)
SALES_LABEL = Terms(
    "sales order, sales rep, sales person, sales agent, sales manager, sales team, sales region,"
    "sales territory, sales district, sales office, sales org, sales group, sales channel,"
    "sales type, sales status, point vente, canal vente, lieu vente, zone vente, secteur vente,"
    "type vente, mode vente"
)
"""These hold codes, though they say "sales"."""
SALES_PART = Terms(
    "delivery sales, promo sales, promotion sales, ca livraison, ventes livraison, ca promo,"
    "ventes promo"
)
"""Revenue, though they name shipping or a discount."""
AMOUNT = Terms(
    "amount, amt, montant, mnt, mt, spent, subtotal, sub total, sous total, ext price,"
    "extended price, total price, price total, line price, prix total, betrag, importe,"
    "encaissement"
)
VAGUE_AMOUNT = Terms(
    "total, value, valeur, sum, somme, net, nette, gross, brut, brute, ht, ttc, paid, payé, spend,"
    "billed, invoiced, facturé, income, payment, money"
)
"""An amount only when the rest of the header is `AMOUNT_FILLER`: "Total visits" is none."""
AMOUNT_FILLER = Terms(
    "line, ligne, row, order, commande, invoice, facture, grand, general, item, transaction, deal,"
    "purchase, bill, ticket, final, payer, k, booking, contract, basket, cart, panier, sold, vendu,"
    "due, client, customer, base, close, opportunity"
)
MONEY = Terms("eur, euro, keur, usd, dollar, gbp, chf, cad, aud, inr, rs, rupee")
VALUE = Terms("value, valeur")
PRICE = Terms("price, prix, pu, puht, pvht, tarif, unit amount, per unit, unitaire, preis, precio")
SALE_PRICE = Terms("price, prix, sale, selling, sold, vente, final, net, total, ticket, ht, ttc")
"""A price that is the whole sale, in a file with no quantity, uses no other word."""
PER_UNIT = Terms("unit, unitaire, each, pu, puht")
LIST_PRICE = Terms("list, catalogue, msrp, mrp, retail, public, regular, original, compare")
QUANTITY = Terms(
    "quantity, quantité, qty, qté, qt, units, unités, volume, pieces, pcs, boxes, items, articles,"
    "ordered, number sold, no sold, nb ventes, nombre ventes, number sales, sales count, menge,"
    "cantidad, sold, vendus, vendues"
)
UNITS = Terms("quantity, quantité, qty, qté, units, unités")
"""The plainest words for a quantity, which win over the others."""
MULTIPLIER = Terms(
    "count, nombre, nb, nights, nuits, nuitées, hours, heures, days, jours, tickets, seats, places,"
    "licences, licenses, weight, poids, kg"
)
"""What a price may be the price of, in a file with no quantity."""
BULK = Terms("volume, weight, poids, kg, liters, litres, gallons, ml")
DISCOUNT = Terms("discount, disc, remise, rabais, ristourne, réduction, rebate, promo, promotion")
TAX = Terms("tax, taxe, vat, tva, gst, cgst, sgst, igst")
SHIPPING = Terms("shipping, freight, postage, delivery, port, livraison, tip, gift wrap")
COST = Terms(
    "cost, cogs, coût, revient, prix achat, purchase price, buy price, manufacturing, expense,"
    "dépense, charges, fee, frais, commission, marketing, advertising, ad spend, salary, salaire"
)
RATIO = Terms("percent, percentage, pct, pourcentage, rate, taux, ratio, share, part")
PLANNED = Terms("budget, target, objectif, quota, goal, forecast, prévision, prévu, planned")
ACTUAL = Terms("actual, réel, réalisé")
NOT_SOLD = Terms(
    "profit, margin, marge, bénéfice, cumulative, cumul, cumulé, running, ytd, previous, prior,"
    "last year, ly, py, précédent, n 1, growth, croissance, évolution, variance, variation, écart,"
    "change, rank, rang, refund, refunded, remboursé, remboursement, returns, returned, retours,"
    "stock, inventory, on hand, lifetime, competitor, concurrent"
)
"""Neither an amount, a price nor a quantity of the row's own sale."""
NOT_SALES = Terms(
    "gross income, net income, annual income, rating, score, note, average, avg, mean, moyen,"
    "moyenne, balance, solde, outstanding, reste, acompte, deposit, weight, poids, age, count,"
    "nombre, nb, orders, commandes, transactions, invoices, latitude, longitude, points, per,"
    "limit, tendered, min, max, median"
)
"""No amount, though it may qualify a price or a quantity."""
NET = Terms(
    "net, nette, net of discount, after discount, après remise, discounted, with discount,"
    "incl discount, remise déduite, net de remise, final"
)
GROSS = Terms(
    "gross, brut, brute, before discount, avant remise, pre discount, hors remise, sans remise,"
    "without discount, excl discount, undiscounted"
)
BEFORE_TAX = Terms(
    "ht, caht, puht, pvht, htva, hors taxe, hors tva, avant taxe, pretax, pre tax, before tax,"
    "before vat, ex vat, ex tax, ex gst, exc vat, excl vat, excl tax, excl gst, excluding vat,"
    "excluding tax, tax excl, tax excluded, without tax, without vat, net of tax, net of vat,"
    "untaxed, taxable"
)
WITH_TAX = Terms(
    "ttc, cattc, tvac, toutes taxes, tva incluse, tva comprise, inc vat, inc tax, inc gst,"
    "incl vat, incl tax, incl gst, including vat, including tax, tax incl, tax included, with tax,"
    "with vat, after tax, net à payer"
)
SUBTOTAL = Terms("subtotal, sub total, sous total")
PURCHASE = Terms("purchase, achat")
SETTLED = Terms("paid, payé, réglé, encaissé, encaissement, received, captured, due, dû")
CONVERTED = Terms("converted, converti, base, home")
LOCAL_CURRENCY = Terms("local currency, local ccy, lcy, devise locale, monnaie locale")
COUNTRY = Terms("country, pays, market, marché")
SCALES = {
    "millions": Terms("millions, mn, meur, musd, m eur, m usd, m gbp, eur m, usd m, gbp m"),
    "thousands": Terms("thousands, milliers, k, keur, kusd, 000"),
    "lakhs": Terms("lakhs, lacs, crores"),
    "cents": Terms("cents, centimes, pence"),
}
"""By the key of their note."""

# Identifiers and time

IDENTIFIER = Terms(
    "id, uuid, code, key, clé, no, nr, num, number, numéro, ref, reference, sku, ean, upc, asin,"
    "isbn, index, matricule, identifier, identifiant"
)
DOCUMENT = Terms(
    "order, commande, cde, invoice, facture, transaction, txn, ticket, receipt, pièce, sale, vente,"
    "bl, document, tracking, charge, payment, booking"
)
LINE = Terms("row, line, ligne, record, detail")
DATE = Terms("date, datetime, timestamp, dt, day, jour, period, période, created, datum, fecha")
YEAR = Terms("year, yr, année, an, exercice, fy")
FISCAL = Terms("fy, fiscal, financial")
MONTH = Terms("month, mois, mo, mth, mnth")
DAY = Terms("day, jour")
WEEK = Terms("week, weekday, semaine, quarter, qtr, trimestre")
OTHER_TIME = Terms("week, weekday, semaine, quarter, qtr, trimestre, time, hour, heure")
SALE_DATE = Terms(
    "order, commande, invoice, facture, facturation, sale, vente, transaction, purchase, achat,"
    "pièce, created, close, posting, billing, sold, vendu"
)
SIDE_DATE = Terms(
    "ship, shipped, shipping, shipment, expédition, delivery, delivered, livraison, due, échéance,"
    "paid, payment, paiement, règlement, fulfilled, available, required, end, fin, open, opened,"
    "opening, ouverture, list, listed, listing, first purchase, last purchase, first order,"
    "last order, premier achat, dernier achat, account created, customer created, next"
)
"""Dates the sale only when nothing else does."""
UNTIL = Terms("to, au, end, fin")
UNRELATED_DATE = Terms(
    "birth, birthday, dob, naissance, signup, sign up, inscription, registration, since, joined,"
    "hire, embauche, updated, modified, modification, export, extraction, expiry, expiration,"
    "cancelled, canceled, annulation, refunded, return, retour, release, launch, establishment,"
    "model, manufacture, built, vintage, millésime, login, last seen, last visit"
)
FRENCH = Terms(
    "montant, ca, chiffre, ventes, prix, quantité, qté, unités, produit, catégorie, mois, année,"
    "jour, facture, commande, magasin, agence, vendeur, ville, libellé, remise, ht, ttc, tva,"
    "famille, devise, pays, secteur, rayon, marque, recettes"
)

# Columns of labels, from the most telling breakdown to the least

PLACE = Terms(
    "region, country, pays, market, marché, territory, territoire, zone, area, continent, store,"
    "shop, magasin, boutique, branch, agence, outlet, point vente, pdv, site, location, lieu, city,"
    "ville, state, province, county, département, district, warehouse, entrepôt, dépôt, town,"
    "commune, enseigne, retailer, mall"
)
OFFER = Terms(
    "category, catégorie, subcategory, family, famille, gamme, rayon, product, produit, item,"
    "lineitem, article, brand, marque, model, modèle, sku, stock code, department, dept, plan,"
    "collection, range, variant"
)
DETAIL = Terms("city, ville, town, commune, state, county, sku, model, modèle, variant, sub, sous")
"""Finer than the places and offers that a report starts with."""
TRAIT = Terms(
    "segment, channel, canal, type, status, statut, état, mode, method, moyen, paiement, size,"
    "taille, colour, color, couleur, gender, genre, sexe, priority, priorité, tier, class, classe,"
    "sector, secteur, industry, division, platform, currency, devise, monnaie, fulfilment,"
    "fulfillment, band, payment, source, campaign, campagne, season, saison, sheet, service"
)
CUSTOMER = Terms(
    "customer, cust, client, buyer, acheteur, account, compte, tiers, company, société, entreprise,"
    "raison sociale, user, utilisateur, member, membre, patient, guest, recipient, destinataire,"
    "supplier, vendor, provider, fournisseur"
)
CUSTOMER_TRAIT = Terms(
    "type, segment, category, catégorie, gender, sexe, status, statut, tier, country, pays, region,"
    "city, ville, state, sector, secteur, industry, size, group, method"
)
"""Beside a `CUSTOMER` word, these describe a group and name nobody."""
PERSON = Terms(
    "salesperson, salesman, person, personne, rep, representative, représentant, vendeur, vendeuse,"
    "commercial, seller, agent, manager, responsable, directeur, director, chef, gérant, lead,"
    "head, owner, propriétaire, employee, employé, staff, cashier, caissier, conseiller, contact,"
    "by, par, first name, last name, full name, surname, prénom, nom famille, family name,"
    "billing name, shipping name, holder, author, auteur, driver"
)
QUALIFIER = Terms(
    "sub, sous, main, group, groupe, level, ship, shipping, billing, bill, to, delivery, livraison,"
    "facturation, financial, business, geo, geographic, origin, destination, or, fiscal, iso"
)
"""Words that leave a harmless header harmless."""
NAME = Terms("name, nom")
PROSE = Terms("description, désignation, libellé, label, title, titre, intitulé")
CONTACT = Terms(
    "email, mail, courriel, phone, telephone, tel, mobile, portable, fax, address, adresse, street,"
    "rue, zip, zipcode, postal, postcode, cp, iban, card number, ip, url, password, siret, siren,"
    "ssn"
)
FREE_TEXT = Terms(
    "comment, commentaire, notes, remark, remarque, memo, message, observation, review, feedback"
)
CURRENCY = Terms("currency, devise, monnaie, ccy, curr, cur")
UNDONE = Terms(
    "cancelled, canceled, annulé, annulée, annulation, returned, return, retour, retourné,"
    "retournée, refund, refunded, remboursé, remboursée, remboursement, avoir, credit note, void,"
    "voided, failed"
)
NOT = Terms("not, non, no")
OTHER_FIGURE = Terms(
    "cost, cogs, coût, expense, dépense, charges, profit, margin, marge, quantity, quantité, units,"
    "achat, purchase, devis"
)
EARNED = Terms("actual, réel, réalisé, income, facture")
STATUS = Terms("status, statut, état, state, type, nature")
DEFAULT_SHEET = Terms("sheet, feuil, feuille, page, tab, onglet, table, data, export")
RESTATED = Terms(
    "summary, récap, récapitulatif, synthèse, résumé, consolidé, all, copy, copie, backup"
)

# Cells. The patterns keep to what Python and SQL engines read alike, and expect lower case.

PLACEHOLDERS = (
    *("", "-", "--", "?", "n/a", "n.a.", "nan", "nat", "null", "error", "erreur", "unknown"),
    *("inconnu", "(blank)", "(vide)", "#n/a", "#ref!", "#value!", "#valeur!", "#div/0!", "#name?"),
)
"""Stand for a missing value. "NA" is not one: it can be North America."""
TOTAL = "(grand |sub|sub |sub-|sous |sous-|s/)?(totals?|totaux|totale)( g[eé]n[eé]ral)?"
TOTAL_LABEL = f"[^a-z0-9]*{TOTAL}([^a-z].*)?|.*[^a-z]{TOTAL}[^a-z0-9]*"
SURE_TOTAL = "(grand|sub|sous)[ -]?tota|total g[eé]n[eé]ral"
SUMMARY = "(sum|somme|ensemble|cumul|all|tous|toutes|overall|average|moyenne|count|min|max)"
EVERYTHING = (
    "(all|tous|toutes|ensemble|somme|sum of|r[eé]sultat) .*|.* (enti[eè]re?|confondue?s)"
    "|world|worldwide|monde|global|national|consolidated|consolid[eé]"
)
"""Labels of a member that may be the sum of the others, or just a member."""
LEDGER_SIDES = ("cr", "dr")
AMOUNT_TAGS = ("ht", "h.t.", "ttc", "t.t.c.", *LEDGER_SIDES)
"""May follow an amount in its cell."""
UNIT_NAMES = ("%", "k€", "kg", "pcs", "units", "unités")
CURRENCY_SIGNS = {
    **{"€": "EUR", "euro": "EUR", "euros": "EUR", "$": "USD", "us$": "USD", "$us": "USD"},
    **{"£": "GBP", "¥": "JPY", "₹": "INR", "rs": "INR", "rs.": "INR", "₩": "KRW", "₽": "RUB"},
    **{"₺": "TRY", "₪": "ILS", "₱": "PHP", "₦": "NGN", "₫": "VND", "฿": "THB", "zł": "PLN"},
    **{"r$": "BRL", "c$": "CAD", "ca$": "CAD", "$ca": "CAD", "a$": "AUD", "au$": "AUD"},
    **{"fcfa": "XOF", "f cfa": "XOF", "dh": "MAD", "rp": "IDR", "us $": "USD"},
}
CURRENCY_CODES = frozenset(CURRENCY_SIGNS.values()) | frozenset(
    "CHF CNY HKD SGD NZD SEK NOK DKK CZK HUF RON MXN ARS CLP COP ZAR AED SAR EGP TND DZD XAF XPF "  # noqa: SIM905
    "KES PKR BDT MYR TWD UAH".split()
)
GIVEN_NAMES = frozenset(
    "mr mrs ms miss dr m mme mlle monsieur madame adam ahmed alain alex alexandre alice amy ana "  # noqa: SIM905
    "andrew anna anne anthony antoine barbara ben bernard bob brian bruno camille carlos carol "
    "caroline catherine celine charles chloe chris christine christophe claire daniel david "
    "dominique elizabeth emilie emily emma eric fatima francois francoise frederic george "
    "guillaume helen helene henri hugo isabelle jacques james jane jason jean jeanne jennifer "
    "jessica john jose joseph juan julia julie julien karen karim kevin laura laurent lea linda "
    "lisa louis luc lucas lucie manon marc maria marie mark martin martine mary mathieu matthew "
    "michael michel mike mohamed nancy nathalie nicolas olivia olivier pascal patricia patrick "
    "paul peter philippe pierre priya richard robert sandra sandrine sarah sebastien sophie "
    "stephane stephanie steven susan sylvie thierry thomas tom valerie vincent william".split()
)
