// Reads numbers in the form that lib/formats/graph_data.h describes.

const FIRST_DIGIT = 63;
const MORE = 32;

export class Digits {
  /** @param {string} text */
  constructor(text) {
    this.codes = new TextEncoder().encode(text);
    this.at = 0;
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= MORE) {
      const digit = this.codes[this.at++] - FIRST_DIGIT;
      value += (digit & (MORE - 1)) * scale;
      if (!(digit & MORE)) return value;
    }
  }
}
