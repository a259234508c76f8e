// Light or dark: as the system is, until the user chooses the other.

const systemTheme = () => (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem('theme') ?? '';
}

export function toggleTheme() {
  if (localStorage.getItem('theme') && localStorage.getItem('theme') !== systemTheme()) localStorage.removeItem('theme');
  else localStorage.setItem('theme', systemTheme() === 'dark' ? 'light' : 'dark');
  applyTheme();
}
