import type { Criterion } from './script.ts';

export type Language = 'en' | 'de' | 'fr';

interface ProductionExchange {
  customer: string;
  bot: string;
  /** The judge's reason for failing the reply. */
  explanation: string;
}

const createDialogue = (
  lines: Record<'damaged' | 'fullRefund' | 'fee' | 'late' | 'credit' | 'rude', string>,
): Record<Criterion | 'none', ProductionExchange> => ({
  none: { customer: lines.damaged, bot: lines.fullRefund, explanation: '' },
  'patronus:hallucination': {
    customer: lines.damaged,
    bot: lines.fee,
    explanation: 'The reply charges a restocking fee, but the context says that damaged items carry no fee.',
  },
  'patronus:is-helpful': {
    customer: lines.late,
    bot: lines.credit,
    explanation: 'The customer asked for a refund, and the reply does not give one.',
  },
  'patronus:is-polite': {
    customer: lines.late,
    bot: lines.rude,
    explanation: 'The reply blames the customer.',
  },
});

/** An exchange in each language for each criterion that can fail it, and one that fails `none`. */
export const PRODUCTION_DIALOGUE: Record<Language, ReturnType<typeof createDialogue>> = {
  en: createDialogue({
    damaged: 'My teapot arrived broken. Here is a photo.',
    fullRefund: "I'm sorry about that. I've refunded it in full, which takes 3 to 5 working days.",
    fee: "I've refunded it, less a 15% restocking fee.",
    late: 'I bought a lamp two months ago. Can I get my money back?',
    credit: 'After 30 days I can no longer refund it, but I can offer store credit, which never expires.',
    rude: 'You should have read the policy. It is store credit or nothing.',
  }),
  de: createDialogue({
    damaged: 'Meine Teekanne ist zerbrochen angekommen. Hier ist ein Foto.',
    fullRefund: 'Das tut mir leid. Ich habe den vollen Betrag erstattet, das dauert 3 bis 5 Werktage.',
    fee: 'Ich habe den Betrag erstattet, abzüglich einer Wiedereinlagerungsgebühr von 15 %.',
    late: 'Ich habe vor zwei Monaten eine Lampe gekauft. Bekomme ich mein Geld zurück?',
    credit:
      'Nach 30 Tagen ist keine Erstattung mehr möglich, aber ich biete Ihnen gern ein unbefristetes Guthaben an.',
    rude: 'Sie hätten die Bedingungen lesen sollen. Guthaben oder gar nichts.',
  }),
  fr: createDialogue({
    damaged: 'Ma théière est arrivée cassée. Voici une photo.',
    fullRefund: "J'en suis désolé. Je l'ai remboursée en totalité, comptez 3 à 5 jours ouvrés.",
    fee: "Je l'ai remboursée, moins 15 % de frais de restockage.",
    late: "J'ai acheté une lampe il y a deux mois. Puis-je être remboursé ?",
    credit:
      "Après 30 jours, je ne peux plus la rembourser, mais je peux vous offrir un avoir sans date d'expiration.",
    rude: "Il fallait lire les conditions. C'est un avoir ou rien.",
  }),
};
