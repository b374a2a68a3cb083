// The bundler gives the loader's own stylesheet as text.
declare module '*.css' {
  const text: string;
  export default text;
}
