// Sorts every table of the page, and filters the large one. It only moves and hides the rows that are there.
// @ts-check
'use strict';

const MORE_ROWS = 100;
const STAGES = ['locals', 'copies', 'sgpr-spills', 'vgpr-spills'];
const collator = new Intl.Collator('en', {numeric: true});

/** @typedef {(row: HTMLTableRowElement) => boolean} Filter */

/**
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {string}
 */
function textOf(row, column) {
    return row.cells[column].textContent ?? '';
}

/**
 * @param {string} text such as "1,024", "+2.50%" or, if there is no value, "-"
 * @returns {number}
 */
function numberOf(text) {
    return parseFloat(text.replaceAll(',', ''));
}

/**
 * Stages go in the compiler's order.
 * @param {HTMLTableCellElement} heading
 * @returns {(a: string, b: string) => number}
 */
function textOrderOf(heading) {
    return heading.textContent === 'stage' ? (a, b) => STAGES.indexOf(a) - STAGES.indexOf(b) : collator.compare;
}

/**
 * Rows without a value come last either way. Equal rows keep their order.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @param {number} sign 1 to ascend, -1 to descend
 * @returns {HTMLTableRowElement[]}
 */
function sorted(rows, heading, sign) {
    const keyed = rows.map(row => {
        const text = textOf(row, heading.cellIndex);
        return {row, text, number: numberOf(text)};
    });
    const textOrder = textOrderOf(heading);
    if (heading.classList.contains('number'))
        keyed.sort((a, b) => Number(isNaN(a.number)) - Number(isNaN(b.number)) || sign * (a.number - b.number) || 0);
    else
        keyed.sort((a, b) => sign * textOrder(a.text, b.text));
    return keyed.map(each => each.row);
}

/** The rows of a table, of which only those that show are in the document. */
class View {
    /** @param {HTMLTableElement} table */
    constructor(table) {
        this.body = table.tBodies[0];
        this.headings = [...table.rows[0].cells];
        this.rows = [...this.body.rows];
        /** @type {Filter[]} */
        this.filters = [];
        this.limit = Infinity;
        /** @type {(shown: number, matching: number) => void} */
        this.onDraw = () => {};
        for (const heading of this.headings)
            heading.addEventListener('click', () => this.sortBy(heading));
    }

    /**
     * The first click puts the largest numbers first, and the second the smallest.
     * @param {HTMLTableCellElement} heading
     * @returns {void}
     */
    sortBy(heading) {
        const last = heading.getAttribute('aria-sort');
        const descends = last ? last === 'ascending' : heading.classList.contains('number');
        for (const each of this.headings)
            each.removeAttribute('aria-sort');
        heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
        this.rows = sorted(this.rows, heading, descends ? -1 : 1);
        this.draw();
    }

    /** @returns {void} */
    draw() {
        const matching = this.rows.filter(row => this.filters.every(filter => filter(row)));
        const shown = matching.slice(0, this.limit);
        for (const row of shown)
            row.hidden = false;
        this.body.replaceChildren(...shown);
        this.onDraw(shown.length, matching.length);
    }
}

/**
 * A row matches if each word is in its module or function, be that mangled or not.
 * @param {HTMLInputElement} input
 * @returns {Filter}
 */
function wordFilter(input) {
    return row => {
        if (!input.value)
            return true;
        const cells = [...row.cells].filter(cell => cell.matches('.text, .function'));
        const text = cells.map(cell => `${cell.textContent} ${cell.title}`).join(' ').toLowerCase();
        return input.value.toLowerCase().split(/\s+/).every(word => text.includes(word));
    };
}

/**
 * A menu of a column's values. That of the stages begins with each function's latest.
 * @param {View} view
 * @param {HTMLTableCellElement} heading
 * @returns {HTMLSelectElement}
 */
function addMenu(view, heading) {
    const title = heading.textContent ?? '';
    const column = heading.cellIndex;
    /** @type {[string, Filter][]} */
    const choices = [[`any ${title}`, () => true]];
    /** @type {Filter} */
    const isLatest = row => !row.classList.contains('earlier');
    if (title === 'stage' && view.rows.some(isLatest) && !view.rows.every(isLatest))
        choices.unshift(['latest stage', isLatest]);
    const values = new Set(view.rows.map(row => textOf(row, column)));
    for (const value of [...values].sort(textOrderOf(heading)))
        choices.push([value, row => textOf(row, column) === value]);

    const menu = document.createElement('select');
    menu.setAttribute('aria-label', title);
    menu.append(...choices.map(([text]) => new Option(text)));
    view.filters.push(row => choices[menu.selectedIndex][1](row));
    return menu;
}

/**
 * @param {View} view
 * @param {HTMLElement} section
 * @returns {void}
 */
function addControls(view, section) {
    const input = /** @type {HTMLInputElement} */ (section.querySelector('input'));
    const count = /** @type {HTMLOutputElement} */ (section.querySelector('output'));
    const more = /** @type {HTMLButtonElement} */ (section.querySelector('.more'));
    const choices = view.headings.filter(heading => heading.classList.contains('choice'));
    input.after(...choices.map(heading => addMenu(view, heading)));
    view.filters.push(wordFilter(input));
    view.limit = Number(section.dataset.rows);
    view.onDraw = (shown, matching) => {
        count.value = matching ? `Showing ${shown} of ${matching.toLocaleString('en')}.` : 'Nothing matches.';
        more.hidden = shown === matching;
    };
    section.addEventListener('input', () => view.draw());
    more.addEventListener('click', () => {
        view.limit += MORE_ROWS;
        view.draw();
    });
    view.draw();
}

for (const table of document.querySelectorAll('table')) {
    const view = new View(table);
    const section = table.closest('.large');
    if (section instanceof HTMLElement)
        addControls(view, section);
}
