"""What exports call things: in English, then French, Spanish, Portuguese, German and Italian.

Case, accents and a final s do not matter. A word that two languages share is listed once.
"""

from agentlab.data.parsing.words import Terms

# Columns of numbers

REVENUE = Terms(
    "revenue, sales, turnover, takings, gmv, earnings",
    "ca, caht, cattc, chiffre affaires, ventes, recettes, revenu, honoraires",
    "ventas, ingresos, facturación, facturado",
    "vendas, receita, faturamento, faturação, faturado",
    "umsatz, umsätze, erlös, erlöse, einnahmen",
    "fatturato, vendite, ricavi, ricavo, incasso, incassi",
)
COUNTABLE = Terms("sales", "ventes, ventas, vendas, vendite")
"""Names of the revenue that may also be those of a number of units."""
SALES_LABEL = Terms(
    "sales order, sales rep, sales person, sales agent, sales manager, sales team, sales region,"
    "sales territory, sales district, sales office, sales org, sales group, sales channel,"
    "sales type, sales status",
    "point vente, canal vente, lieu vente, zone vente, secteur vente, type vente, mode vente",
    "punto venta, canal venta, tipo venta, canal venda, tipo venda, punto vendita",
)
"""These hold codes, though they say "sales"."""
SALES_PART = Terms(
    "delivery sales, promo sales, promotion sales",
    "ca livraison, ventes livraison, ca promo, ventes promo",
)
"""Revenue, though they name shipping or a discount."""
AMOUNT = Terms(
    "amount, amt, spent, subtotal, sub total, ext price, extended price, total price, price total,"
    "line price, proceeds",
    "montant, mnt, mt, sous total, prix total, encaissement",
    "importe, monto, precio total, base imponible, montante, preço total",
    "betrag, gesamtbetrag, gesamtpreis, zwischensumme",
    "importo, imponibile, subtotale, prezzo totale",
)
VAGUE_AMOUNT = Terms(
    "total, tot, value, sum, net, gross, paid, spend, billed, invoiced, income, payment, money",
    "valeur, somme, nette, brut, brute, ht, ttc, payé, facturé",
    "valor, vlr, neto, neta, bruto, bruta, pagado, líquido, líquida, pago",
    "summe, gesamt, wert, netto, brutto, totale, valore, lordo, pagato",
)
"""An amount only when the rest of the header is `AMOUNT_FILLER`: "Total visits" is none."""
AMOUNT_FILLER = Terms(
    "line, row, order, invoice, grand, general, item, transaction, deal, purchase, bill, ticket,"
    "final, k, booking, contract, basket, cart, sold, due, client, customer, base, close,"
    "opportunity, product, lineitem, signed, currency, receipt, charged, collected, merchandise,"
    "current, actual",
    "actuel, actuelle, atual, aktuell, attuale",
    "ligne, commande, facture, payer, panier, vendu, produit, article",
    "línea, pedido, factura, compra, pagar, producto, nota, fatura, produto, geral, vendido, imp",
    "rechnung, bestellung, bestell, auftrag, position, waren, ordine, fattura, riga, documento",
)
MONEY = Terms("eur, euro, keur, usd, dollar, gbp, chf, cad, aud, inr, rs, rupee, brl, mxn, r usd")
VALUE = Terms("value", "valeur, valor, wert, valore")
PRICE = Terms(
    "price, unit amount, per unit, unit value, unit retail",
    "prix, pu, puht, pv, pvht, tarif, unitaire",
    "precio, pvp, unitario, valor unit, vlr unit, preço, preis, vk, prezzo",
)
SALE_PRICE = Terms(
    "price, sale, selling, sold, final, net, total, ticket, order, item, product",
    "article, produit, artículo, producto, produto, artikel, articolo, prodotto",
    "prix, pv, vente, ht, ttc, precio, venta, preço, venda, preis, verkauf, prezzo, vendita",
)
"""A price that is the whole sale, in a file with no quantity, uses no other word."""
PER_UNIT = Terms("unit, each", "unitaire, pu, puht, unitario, unidad, einzel, stück")
LIST_PRICE = Terms(
    "list, catalogue, msrp, mrp, rrp, retail, public, regular, original, compare, standard",
    "lista, tabela, uvp, listen, listino",
)
QUANTITY = Terms(
    "quantity, qty, qt, units, volume, pieces, pcs, boxes, items, articles, ordered, number sold,"
    "no sold, number sales, sales count, sold",
    "quantité, qté, unités, nb ventes, nombre ventes, vendus, vendues",
    "cantidad, cant, unidades, uds, vendidas, vendidos, quantidade, qtd, qtde, quant",
    "menge, anzahl, stückzahl, absatz, quantità, qta, pezzi, venduti",
)
UNITS = Terms(
    "quantity, qty, units", "quantité, qté, unités, cantidad, unidades, quantidade, menge, quantità"
)
"""The plainest words for a quantity, which win over the others."""
MULTIPLIER = Terms(
    "count, nights, hours, days, tickets, seats, licences, licenses, weight, kg",
    "nombre, nb, nuits, nuitées, heures, jours, places, poids",
    "noches, horas, peso, noites, nächte, stunden, gewicht, notti, ore",
)
"""What a price may be the price of, in a file with no quantity."""
BULK = Terms("volume, weight, kg, liters, litres, gallons, ml", "poids, peso, gewicht")
DISCOUNT = Terms(
    "discount, disc, rebate, promo, promotion, coupon, voucher, markdown",
    "remise, rabais, ristourne, réduction",
    "descuento, dto, desconto, rabatt, nachlass, skonto, sconto, sconti",
)
TAX = Terms(
    "tax, vat, gst, hst, pst, cgst, sgst, igst",
    "taxe, tva, iva, impuesto, igv, imposto, icms, mwst, mw st, ust, steuer, umsatzsteuer",
    "mehrwertsteuer, imposta, imposte",
)
SHIPPING = Terms(
    "shipping, freight, postage, delivery, tip, gratuity, gift wrap",
    "port, livraison, pourboire, envío, flete, propina, frete, portes, gorjeta",
    "taxa entrega, taxa serviço",
    "versand, trinkgeld, spedizione, mancia",
)
FEE = Terms(
    "fee, commission",
    "frais, comisión, comisiones, comissão, tarifa, taxa, gebühr, gebühren, provision, commissione",
)
WITHHELD = Terms("mdr, merchant discount, withholding", "retención, retenção, irpf, ritenuta")
"""Kept back from the payment as a fee is, though they may say "discount" or "tax"."""
COST = Terms(
    "cost, cogs, purchase price, buy price, buying price, manufacturing",
    "coût, revient, prix achat, costo, coste, precio compra, custo, preço compra",
    "kosten, einkauf, ek, wareneinsatz, costi",
)
COST_OF_A_ROW = Terms("total, cogs, cost goods, cost sales", "totale, gesamt, wareneinsatz")
MARGIN = Terms("margin", "marge, margen, margem, margine")
EXPENSE = Terms(
    "expense, marketing, advertising, ad spend, salary",
    "dépense, charges, salaire, gasto, despesa, ausgaben, spese",
)
PROFIT = Terms(
    "profit, margin, gross income",
    "marge, bénéfice, beneficio, ganancia, utilidad, margen, lucro, margem",
    "gewinn, deckungsbeitrag, rohertrag, profitto, utile, margine",
)
REFUND = Terms(
    "refund, refunded, returns, returned",
    "remboursé, remboursement, retours, reembolso, reembolsado, devolución, devoluciones",
    "devolução, erstattung, erstattet, rückerstattung, retoure, rimborso, rimborsato, resi",
)
REFUNDED = Terms("refund, refunded", "remboursé, remboursement, reembolso, erstattung, rimborso")
"""Money, where "Returns" may be a count."""
RATIO = Terms(
    "percent, percentage, pct, rate, ratio, share",
    "pourcentage, taux, part, porcentaje, tasa, percentual, alíquota, taxa câmbio, prozent, satz",
    "percentuale, aliquota",
)
PLANNED = Terms(
    "budget, target, quota, goal, forecast, planned, expected, weighted",
    "objectif, prévision, prévu, presupuesto, objetivo, meta, previsto, orçamento",
    "ziel, prognose, obiettivo",
)
ACTUAL = Terms("actual", "réel, réalisé, real, realizado, ist, consuntivo")
OTHER_PERIOD = Terms(
    "cumulative, running, ytd, previous, prior, last year, ly, py, growth, variance, variation,"
    "change, rank, stock, inventory, on hand, lifetime, competitor",
    "cumul, cumulé, précédent, n 1, croissance, évolution, écart, rang, concurrent",
    "anterior, acumulado, crecimiento, estoque, vj, vj tg, vjtg, vorjahr, vormonat, kumuliert",
    "bestand, precedente, giacenza",
)
"""Neither an amount, a price nor a quantity of the row's own sale."""
NOT_SALES = Terms(
    "net income, annual income, rating, score, average, avg, mean, balance, outstanding, deposit,"
    "weight, age, count, orders, transactions, invoices, latitude, longitude, points, per, limit,"
    "tendered, min, max, median, residual, remaining, unpaid, overdue",
    "note, moyen, moyenne, solde, reste, acompte, poids, nombre, nb, commandes",
    "promedio, medio, media, saldo, pendiente, pendente, em aberto",
    "durchschnitt, offen, offener, restbetrag, residuo",
)
"""No amount, though it may qualify a price or a quantity."""
NET = Terms(
    "net, net of discount, after discount, post discount, discounted, with discount, incl discount,"
    "final",
    "nette, après remise, remise déduite, net de remise",
    "neto, neta, con descuento, líquido, líquida, com desconto, netto, nach rabatt, scontato",
)
GROSS = Terms(
    "gross, before discount, pre discount, without discount, excl discount, undiscounted",
    "brut, brute, avant remise, hors remise, sans remise",
    "bruto, bruta, sin descuento, sem desconto, brutto, vor rabatt, lordo",
)
BEFORE_FEES = Terms("before fee, before commission", "avant frais, antes comisión, vor gebühren")
TAKE_HOME = Terms("earnings, proceeds, income, payout", "gains, ganancias, ganhos, auszahlung")
"""What is left to the seller: when it is net, it is net of fees."""
BALANCE = Terms("balance", "solde, saldo, kontostand")
BEFORE_TAX = Terms(
    "pretax, pre tax, before tax, before vat, ex vat, ex tax, ex gst, exc vat, excl vat, excl tax,"
    "excl gst, excluding vat, excluding tax, tax excl, tax excluded, without tax, without vat,"
    "net of tax, net of vat, untaxed, taxable, tax exclusive, vat exclusive",
    "ht, caht, puht, pvht, htva, hors taxe, hors tva, avant taxe",
    "sin iva, sin impuestos, imponible, gravado, sem iva, s iva, sem impostos",
    "ohne mwst, ohne mw st, exkl mwst, exkl mw st, ohne ust",
    "imponibile, iva esclusa, senza iva, tasse escluse",
)
WITH_TAX = Terms(
    "inc vat, inc tax, inc gst, incl vat, incl tax, incl gst, including vat, including tax,"
    "tax incl, tax included, with tax, with vat, after tax, tax inclusive, vat inclusive",
    "ttc, cattc, tvac, toutes taxes, tva incluse, tva comprise, net à payer",
    "con iva, iva incluido, con impuestos, com iva, c iva, com impostos",
    "inkl mwst, inkl mw st, mit mwst, mit mw st, inkl ust, iva inclusa, ivato, tasse incluse",
)
GRAND_TOTAL = Terms(
    "total, grand total, order total, invoice total, total amount, total paid, amount paid,"
    "total due",
    "montant total, total commande, total facture, importe total, total factura, total pedido",
    "valor total, gesamt, gesamtbetrag, totale, importo totale, totale fattura",
)
"""Beside a column of tax, these hold it."""
SUBTOTAL = Terms("subtotal, sub total", "sous total, zwischensumme, subtotale")
PURCHASE = Terms("purchase", "achat, compra, acquisto, acquisti")
SETTLED = Terms(
    "paid, received, captured, due, payment",
    "payé, réglé, encaissé, encaissement, dû, pagado, cobrado, pago, recebido, bezahlt, pagato",
)
CREDIT = Terms("credit", "haber, crédito, haben, avere")
DEBIT = Terms("debit", "debe, débito, soll, dare")
ACCOUNT = Terms("account", "compte, cuenta, conta, konto, conto")
CONVERTED = Terms("converted, base, home, company currency", "converti, convertido")
LOCAL_CURRENCY = Terms("local currency, local ccy, lcy", "devise locale, monnaie locale")
SCALES = {
    "* 1000000": Terms("millions, mn, meur, musd, m eur, m usd, m gbp, eur m, usd m", "mio"),
    "* 1000": Terms("thousands, k, keur, kusd, 000", "milliers, miles, milhares, tsd, teur"),
    "* 100000": Terms("lakhs, lacs"),
    "* 10000000": Terms("crores"),
    "* 0.01": Terms("cents, pence", "centimes, céntimos, centavos, centesimi"),
}
"""By what turns an amount into whole units of its currency."""

# Identifiers and time

IDENTIFIER = Terms(
    "id, uuid, code, key, no, nr, num, number, ref, reference, sku, ean, upc, asin, isbn, index,"
    "identifier",
    "clé, numéro, matricule, identifiant, código, cod, nro, folio, nummer, codice",
)
DOCUMENT = Terms(
    "order, invoice, inv, transaction, txn, ticket, receipt, sale, document, tracking, charge,"
    "payment, booking, bill",
    "commande, cde, facture, pièce, vente, bl, pedido, factura, venta, orden, transacción",
    "fatura, venda, nota fiscal, nf, bestellung, bestell, auftrag, rechnung, beleg, bon",
    "ordine, fattura, scontrino, documento",
)
ORDER = Terms(
    "order, invoice, inv, receipt, ticket",
    "commande, facture, pedido, factura, fatura, bestellung, bestell, auftrag, rechnung, ordine",
)
LINE = Terms("row, line, record, detail", "ligne, fila, línea, linha, zeile, position, riga")
DATE = Terms(
    "date, datetime, timestamp, dt, day, period, created",
    "jour, période, fecha, día, periodo, data, datum, zeitraum, giorno",
)
CALENDAR_DATE = Terms("date, datetime, timestamp", "fecha, datum")
"""Beside these, "Sale" names no figure."""
YEAR = Terms("year, yr, fy", "année, an, exercice, año, anio, ejercicio, jahr, anno")
FISCAL = Terms("fy, fiscal, financial")
MONTH = Terms("month, mo, mth, mnth", "mois, mes, monat, mese")
DAY = Terms("day", "jour, día, tag, giorno")
OTHER_TIME = Terms(
    "week, weekday, quarter, qtr, time, hour",
    "semaine, trimestre, heure, semana, hora, woche, kw, quartal, uhrzeit, zeit, settimana, ora",
)
SALE_DATE = Terms(
    "order, invoice, sale, transaction, purchase, created, creation, close, closed, closing,"
    "posting, billing, sold, issue, issued, booking",
    "commande, facture, facturation, vente, achat, pièce, vendu",
    "pedido, factura, venta, compra, emisión, cierre, venda, emissão, fatura",
    "bestell, auftrag, rechnung, beleg, verkauf, kauf, ordine, fattura, vendita, documento",
)
CREATED = Terms("created, creation")
CLOSE_DATE = Terms("close, closed, closing, won", "clôture, cierre, fechamento, abschluss")
SIDE_DATE = Terms(
    "ship, shipped, shipping, shipment, delivery, delivered, due, paid, payment, payout, fulfilled,"
    "available, required, end, open, opened, opening, list, listed, listing, first purchase,"
    "last purchase, first order, last order, account created, customer created, next",
    "expédition, livraison, échéance, paiement, règlement, fin, ouverture, premier achat",
    "dernier achat, envío, entrega, vencimiento, pago, vencimento, pagamento",
    "versand, liefer, fällig, fälligkeit, zahlung, spedizione, consegna, scadenza",
)
"""Dates the sale only when nothing else does."""
START = Terms("start, begin, from", "début, inicio, beginn, inizio")
UNTIL = Terms("to, end", "au, fin, hasta, até, bis, ende, fine")
UNRELATED_DATE = Terms(
    "birth, birthday, dob, signup, sign up, registration, since, joined, hire, updated, modified,"
    "export, expiry, expiration, cancelled, canceled, refunded, return, release, launch,"
    "establishment, model, manufacture, built, vintage, login, last seen, last visit",
    "naissance, inscription, embauche, modification, extraction, annulation, retour, millésime",
    "nacimiento, nascimento, cadastro, geburt, nascita",
)

# Columns of labels

COUNTRY = Terms("country, market", "pays, marché, país, land, paese, nazione")
PLACE = Terms(
    "region, country, market, territory, zone, area, continent, store, shop, branch, outlet, site,"
    "location, city, state, province, county, district, warehouse, town, retailer, mall",
    "pays, marché, territoire, magasin, boutique, agence, point vente, pdv, lieu, ville",
    "département, entrepôt, dépôt, commune, enseigne",
    "país, zona, tienda, sucursal, ciudad, provincia, estado, região, loja, filial, cidade, uf",
    "land, bundesland, filiale, stadt, ort, standort, gebiet, paese, regione, negozio, città",
)
PRODUCT = Terms(
    "product, item, lineitem, article, sku, stock code, model, variant",
    "produit, modèle, producto, artículo, produto, artigo, produkt, artikel, prodotto, articolo",
)
RANGE = Terms(
    "category, subcategory, family, brand, department, dept, plan, collection, range, line, group",
    "catégorie, famille, gamme, rayon, marque, categoría, subcategoría, familia, marca, línea",
    "grupo, kategorie, gruppe, warengruppe, marke, reparto",
)
DETAIL = Terms("city, town, state, county, sku, model, variant, sub", "ville, commune, sous")
"""Finer than the places and offers that a report starts with."""
TRAIT = Terms(
    "segment, channel, type, status, mode, method, size, colour, color, gender, priority, tier,"
    "class, sector, industry, division, platform, currency, fulfilment, fulfillment, band, payment,"
    "source, campaign, season, sheet, service, stage",
    "canal, statut, état, moyen, paiement, taille, couleur, genre, sexe, priorité, classe, secteur",
    "devise, monnaie, campagne, saison, segmento, tipo, forma, método, pago, pagamento, moneda",
    "moeda, kanal, typ, zahlung, art, währung, canale, stato, valuta",
)
CUSTOMER = Terms(
    "customer, cust, client, buyer, account, company, user, member, patient, guest, partner",
    "acheteur, compte, tiers, société, entreprise, raison sociale, utilisateur, membre",
    "cliente, comprador, empresa, razón social, kunde, kunden, käufer, firma, ragione sociale",
)
CUSTOMER_TRAIT = Terms(
    "type, segment, category, gender, status, tier, country, region, city, state, sector, industry,"
    "size, group, method",
    "catégorie, sexe, statut, pays, ville, secteur, tipo, segmento, país, ciudad, cidade, gruppe",
)
"""Beside a `CUSTOMER` word, these describe a group and name nobody."""
PERSON = Terms(
    "salesperson, salesman, person, rep, representative, seller, agent, manager, director, lead,"
    "head, owner, employee, staff, cashier, contact, by, first name, last name, full name, surname,"
    "family name, billing name, shipping name, holder, author, driver, recipient, supplier, vendor,"
    "provider",
    "personne, représentant, vendeur, vendeuse, commercial, responsable, directeur, chef, gérant",
    "propriétaire, employé, caissier, conseiller, par, prénom, nom famille, auteur, destinataire",
    "fournisseur, vendedor, gerente, empleado, apellido, proveedor, funcionário, fornecedor",
    "verkäufer, mitarbeiter, vorname, nachname, lieferant, venditore, agente, cognome, fornitore",
)
QUALIFIER = Terms(
    "sub, main, level, ship, shipping, billing, bill, to, delivery, financial, business, geo,"
    "geographic, origin, destination, or, fiscal, iso",
    "sous, groupe, livraison, facturation, envío",
)
"""Words that leave a harmless header harmless."""
DISPLAY = Terms("display, full, username, unique")
SOLD = Terms("sold, purchased, ordered", "vendu, vendido")
NAME = Terms("name", "nom, nombre, nome")
PROSE = Terms(
    "description, label, title",
    "désignation, libellé, titre, intitulé, descripción, concepto, descrição",
    "bezeichnung, beschreibung, descrizione",
)
EMAIL = Terms("email, mail", "courriel, correo")
CONTACT = Terms(
    "email, mail, phone, telephone, tel, mobile, fax, address, street, zip, zipcode, postal,"
    "postcode, iban, card number, ip, url, password, ssn",
    "courriel, portable, adresse, rue, cp, siret, siren, correo, teléfono, dirección, nif, dni",
    "telefone, endereço, morada, cep, cpf, telefon, straße, plz, indirizzo, cap",
)
FREE_TEXT = Terms(
    "comment, notes, remark, memo, message, observation, review, feedback",
    "commentaire, remarque, comentario, observaciones, observação, bemerkung, notiz",
)
CURRENCY = Terms(
    "currency, ccy, curr, cur", "devise, monnaie, moneda, divisa, moeda, währung, valuta"
)
STATUS = Terms(
    "status, state, stage, outcome, result",
    "statut, état, étape, estado, estatus, etapa, situação, fase, phase, stato",
)
KIND = Terms(
    "type, kind, nature, transaction, document, scenario, event, reporting category",
    "indicateur, tipo, typ, art",
)
SIDE_STATUS = Terms(
    "payout, marital, member, membership, customer, account, address, email, stock, loyalty,"
    "subscription, dispute, review, product, employee",
    "civil, client, cliente",
)
"""A status or a type of something other than the sale."""

# Sheets

DEFAULT_SHEET = Terms(
    "sheet, page, tab, table, data, export",
    "feuil, feuille, onglet, hoja, planilha, tabelle, foglio",
)
RESTATED = Terms(
    "summary, dashboard, pivot, report, kpi, chart, analysis, all, copy, backup",
    "récap, récapitulatif, synthèse, résumé, consolidé, copie, tcd, tableau bord",
    "resumen, resumo, übersicht, zusammenfassung, riepilogo",
)

# Cells. The patterns keep to what Python and DuckDB read alike, and expect lower case.

PLACEHOLDERS = (
    *("", "-", "--", "?", "n/a", "n.a.", "nan", "nat", "null", "error", "erreur", "unknown"),
    *("inconnu", "(blank)", "(vide)", "#n/a", "#ref!", "#value!", "#valeur!", "#div/0!", "#name?"),
)
"""Stand for a missing value. "NA" is not one: it can be North America."""
TOTAL = (
    "(grand |sub|sub |sub-|sous |sous-|s/)?(totals?|totaux|totale|totales|totais"
    "|gesamt(summe|ergebnis)?|(zwischen)?summe)( g[eé]n[eé]rale?| geral)?"
)
TOTAL_LABEL = f"[^a-z0-9]*{TOTAL}([^a-z].*)?|.*[^a-z]{TOTAL}[^a-z0-9]*"
SURE_TOTAL = "(grand|sub|sous)[ -]?tota|totale? (g[eé]n[eé]ral|geral)|gesamt[se]|zwischensumme"
SUMMARY = (
    "(sum|somme|suma|soma|ensemble|cumul|all|tous|toutes|overall|average|moyenne|count|min|max)"
)
EVERYTHING = (
    "(all|tous|toutes|todos|todas|alle|ensemble|somme|sum of|r[eé]sultat) .*"
    "|.* (enti[eè]re?|confondue?s)|world|worldwide|monde|global|national|consolidated|consolid[eé]"
)
"""Labels of a member that may be the sum of the others, or just a member."""
LEDGER_SIDES = ("cr", "dr")
AMOUNT_TAGS = ("ht", "h.t.", "ttc", "t.t.c.", *LEDGER_SIDES)
"""May follow an amount in its cell."""
UNIT_NAMES = ("%", "k€", "kg", "pcs", "units", "unités")
