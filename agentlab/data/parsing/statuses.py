"""What the cells of a status or a type say about a row, in the vocabulary's six languages."""

from agentlab.data.parsing.words import Terms

_CANCELLED = Terms(
    "cancelled, canceled, cancel, cancellation, void, voided, deleted, trash, abandoned",
    "annulé, annulée, annulation, supprimé, supprimée",
    "cancelado, cancelada, cancela, cancelación, cancelamento, anulado, anulada",
    "storniert, storno, abgebrochen",
    "annullato, annullata, cancellato, cancellata, stornato, stornata",
)
_REFUNDED = Terms(
    "refunded, returned, rto, charged back",
    "remboursé, remboursée, retourné, retournée",
    "reembolsado, reembolsada, devuelto, devuelta, devolvido, devolvida, estornado, estornada",
    "erstattet, retourniert, zurückgegeben, rimborsato, rimborsata, restituito",
)
_QUOTE = Terms(
    "quote, quotation, estimate, proforma, pro forma",
    "devis, cotización, presupuesto, orçamento, cotação, angebot, preventivo",
)
NOT_HAPPENED = {
    "cancelled": _CANCELLED,
    "failed": Terms(
        "failed, failure, declined, denied, rejected, refused, expired, incomplete, unsuccessful",
        "échoué, échouée, échec, refusé, refusée, rejeté, rejetée, expiré, expirée",
        "fallido, fallida, rechazado, rechazada, falhou, recusado, recusada, negado, negada",
        "expirado, expirada, reprovado, reprovada",
        "fehlgeschlagen, abgelehnt, fallito, fallita, rifiutato, rifiutata",
    ),
    "draft": Terms("draft", "brouillon, borrador, rascunho, entwurf, bozza"),
    "quote": _QUOTE,
    "refunded": _REFUNDED,
}
"""By the reason for leaving the row out. The first that fits wins."""
USUAL_LABELS = {
    "cancelled": ("cancelled", "canceled", "void", "voided", "annulé", "annulée", "cancelado"),
    "failed": ("failed",),
    "draft": ("draft", "brouillon"),
}
HAPPENED = Terms(
    "paid, unpaid, posted, completed, complete, delivered, shipped, pending, processing, success,"
    "succeeded, confirmed, approved",
    "payé, payée, livré, livrée, validé, validée, terminé, terminée, expédié, expédiée",
    "pagado, entregado, completado, pendiente, pago, entregue, concluído, aprovado",
    "bezahlt, geliefert, abgeschlossen, pagato, consegnato, completato",
)
NEGATION = Terms(
    "not, no, non, never, partial, partially, partly, requested, request",
    "partiel, partiellement, parcial, parcialmente, não, nicht, teilweise, parzialmente",
)
"""With one of these, a status leaves the sale standing."""

WON = Terms("won, closed won, win", "gagné, gagnée, ganado, ganada, ganho, ganha, gewonnen, vinto")
LOST = Terms("lost, closed lost, loss", "perdu, perdue, perdido, perdida, verloren, perso, persa")
PIPELINE = Terms("stage, deal, opportunity", "étape, affaire, etapa, oportunidad, negócio")

INVOICE = Terms("invoice", "facture, factura, fatura, rechnung, fattura")
SALE = Terms(
    "sale, order, invoice, charge, revenue, income, actual, sold, reservation, booking",
    "vente, commande, facture, recette, réel, réalisé, chiffre affaires",
    "venta, pedido, factura, ingreso, real, venda, fatura, receita",
    "verkauf, bestellung, rechnung, umsatz, einnahme, vendita, ordine, fattura, ricavi",
)
PAYMENT = Terms("payment", "paiement, règlement, pago, pagamento, zahlung")
RETURN = Terms(
    "refund, return, credit note, credit memo, chargeback",
    "remboursement, retour, avoir, reembolso, devolución, nota crédito, devolução, estorno",
    "erstattung, retoure, gutschrift, stornorechnung, rechnungskorrektur, rimborso, reso",
)
PRINCIPAL = Terms("principal, product, item, line item", "produit, article, producto, produto")
COLLECTED = Terms("tax, sales tax, vat, gst, tip, gratuity", "taxe, tva, pourboire, iva, mwst")
"""Where each part of a payment has its row, `PRINCIPAL` is the sale and these are not."""
BEFORE_THE_INVOICE = Terms(
    "order, delivery note",
    "commande, bon livraison, pedido, albarán, remito, guia remessa",
    "auftrag, bestellung, lieferschein, ordine, ddt",
)
"""Beside invoices, these may be the same sales again."""
OTHER_KINDS = {
    "payout": Terms("payout, withdrawal", "versement, retrait, retiro, saque, auszahlung"),
    "transfer": Terms(
        "transfer, transferred, conversion",
        "transfert, transferencia, transferido, übertrag, umbuchung, trasferimento",
    ),
    "fee": Terms("fee, shipping label", "frais, comisión, tarifa, gebühr, commissione"),
    "hold": Terms("hold, reserve, authorization"),
    "quote": _QUOTE,
    "not_a_sale": Terms(
        "purchase, bill, expense, cost, cogs, profit, margin, budget, target, forecast",
        "achat, dépense, coût, marge, objectif, prévision",
        "compra, gasto, egreso, despesa, custo, einkauf, ausgabe, kosten, acquisto, spesa, costi",
    ),
}
"""Rows of a ledger, beside its sales."""

IS_RETURN = Terms("is return, is refund, is credit note")
"""Headers of yes-or-no columns that make the row a return, rather than a sale that came back."""
FLAGS = {
    "cancelled": _CANCELLED,
    "refunded": Terms("refunded, returned, return", "remboursé, retourné, devuelto, devolvido"),
    "draft": NOT_HAPPENED["draft"],
    "test": Terms("test"),
    "lost": WON,
}
"""Headers of yes-or-no columns. For `lost`, it is a no that leaves the row out."""
FLAG_FILLER = Terms(
    "is, was, fully, flag, at, on, date, order, invoice, sale, transaction", "fecha, data"
)
